"""Sends the requests of a study through Inspect, which keeps its usual log."""

import json
import os
import sys

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.solver import solver
from lab_tools import as_tool

with open(sys.argv[1]) as file:
    job = json.load(file)


def tool_of(tool):
    async def execute(key: str = "", value: str = "") -> str:
        return "Stored."

    return as_tool(tool, execute)


@solver
def cycles():
    async def solve(state, generate):
        state.tools = [tool_of(tool) for tool in job["tools"]]
        state.messages = [ChatMessageSystem(content=job["system"])]
        for cycle in range(1, job["cycles"] + 1):
            state.messages.append(ChatMessageUser(content=f"Cycle {cycle}."))
            state = await generate(state)
        return state

    return solve


[log] = eval(
    Task(dataset=[Sample(input="Cycle 1.") for _ in range(job["sessions"])], solver=cycles()),
    model="openai-api/vllm/m",
    model_base_url=os.environ["VLLM_BASE_URL"],
    model_args={"stream": True, "strict_tools": False},
    max_connections=job["sessions"],
    display="none",
)
if log.status != "success":
    sys.exit(log.error.message)
