"""The lab's tools, as Inspect takes them."""

from inspect_ai.tool import ToolDef, ToolParams


def as_tool(tool, execute):
    parameters = ToolParams.model_validate(tool["parameters"])
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name
    return ToolDef(execute, name=tool["name"], description=tool["description"], parameters=parameters).as_tool()
