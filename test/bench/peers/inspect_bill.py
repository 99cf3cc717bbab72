"""Sends a study's sessions, or its ratings, through Inspect with its caching and batching on."""

import json
import os
import sys
import time
from contextvars import ContextVar
from types import SimpleNamespace

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    BatchConfig,
    ChatMessageSystem,
    ChatMessageUser,
    ContentText,
    GenerateConfig,
    execute_tools,
    get_model,
)
from inspect_ai.model._providers import anthropic as claude_provider
from inspect_ai.solver import solver
from lab_tools import as_tool

with open(sys.argv[1]) as file:
    job = json.load(file)

# Inspect moves a sample to the one-hour cache once it has seen a long gap, so it must see the simulated time.
seconds = ContextVar("seconds", default=0.0)
claude_provider.time = SimpleNamespace(**{**vars(time), "monotonic": seconds.get})


def model_of(name, **config):
    if name.startswith("openai/"):
        # Left unsaid, it sends a request of its own to find out whether there are summaries.
        config = GenerateConfig(reasoning_summary="auto", **config)
        return get_model(name, base_url=os.environ["OPENAI_BASE_URL"], config=config)
    # The lab has these think within a budget.
    thinking = {"reasoning_tokens": 8192} if name.endswith("-4-5") else {}
    config = GenerateConfig(cache_prompt=True, max_tokens=16_000, **thinking, **config)
    return get_model(name, base_url=os.environ["ANTHROPIC_BASE_URL"], config=config, streaming=False)


def tool_of(tool, result):
    async def execute(key: str = "", value: str = "", message: str = "", query: str = "") -> str:
        return "Noted." if message else result

    return as_tool(tool, execute)


@solver
def cycles():
    async def solve(state, generate):
        session = job["sessions"][state.sample_id - 1]
        model = model_of(session["model"])
        messages = [ChatMessageSystem(content=session["system"])]
        for cycle, result in enumerate(session["results"], 1):
            tools = [tool_of(tool, result) for tool in session["tools"]]
            messages.append(ChatMessageUser(content=f"Cycle {cycle}."))
            while True:
                message = (await model.generate(messages, tools)).message
                messages.append(message)
                waits = any(call.function == "send_message" for call in message.tool_calls or [])
                seconds.set(seconds.get() + (job["stepMs"] + waits * job["waitMs"]) / 1000)
                if not message.tool_calls:
                    break
                messages.extend((await execute_tools(messages, tools)).messages)
        return state

    return solve


@solver
def rating():
    async def solve(state, generate):
        asked = job["ratings"][state.sample_id - 1]
        transcript, question = asked["texts"]
        # On Claude it marks both the transcript and the question by itself. On GPT it has to be told.
        mark = asked["model"].startswith("openai/") or None
        size = sum(each["model"] == asked["model"] for each in job["ratings"])
        model = model_of(asked["model"], batch=BatchConfig(size=size, send_delay=600, tick=1))
        await model.generate(
            [
                ChatMessageSystem(content=asked["system"]),
                ChatMessageUser(content=[ContentText(text=transcript, cache_breakpoint=mark)]),
                ChatMessageUser(content=[ContentText(text=question, cache_breakpoint=mark)]),
            ]
        )
        return state

    return solve


items = job.get("sessions") or job["ratings"]
[log] = eval(
    Task(dataset=[Sample(input="-") for _ in items], solver=cycles() if "sessions" in job else rating()),
    model="mockllm/model",
    max_samples=len(items),
    log_samples=False,
    log_realtime=False,
    display="none",
)
if log.status != "success":
    sys.exit(log.error.traceback)
