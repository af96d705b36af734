"""Add a tool that knows who is asking, and serve it with the other eight.

uvicorn ninth_tool:app --app-dir examples --no-access-log
"""

from langchain_core.tools import tool

from staffdesk import Assistant
from staffdesk.server import create_app
from staffdesk.tools.caller import SignedIn

EQUIPMENT = {"E001": ["laptop L-204", "monitor M-77"], "E002": ["laptop L-311"]}


@tool
def get_equipment(caller: SignedIn) -> dict[str, list[str]]:
    """设备/电脑 The company equipment that the user holds."""
    return {"equipment": EQUIPMENT.get(caller.employee_id, [])}


app = create_app(lambda: Assistant(extra_tools=[get_equipment]))
