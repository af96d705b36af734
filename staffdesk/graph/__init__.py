"""The chat graph and the compaction graph. Start at `builder`."""

from staffdesk.graph.builder import build_graph
from staffdesk.graph.compaction import build_compaction_graph
from staffdesk.graph.services import Services
from staffdesk.graph.state import Context

__all__ = ["Context", "Services", "build_compaction_graph", "build_graph"]
