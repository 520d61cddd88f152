"""Memory as MCP tools, on stdio."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from orchestrator.errors import AfterwordError
from orchestrator.memory import browsing, control, explaining, lookup
from orchestrator.memory.root import ProjectMemory

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


def serve(open_memory: Callable[[], AbstractContextManager[ProjectMemory]]) -> None:
    """Serve until stdin ends. Memory is opened for each call, so no lock is held and no change missed."""
    server = MCPServer("afterword", log_level="ERROR")

    @contextmanager
    def opened() -> Iterator[ProjectMemory]:
        try:
            with open_memory() as memory:
                yield memory
        except AfterwordError as error:
            raise ToolError(str(error)) from None

    @server.tool(annotations=_READS, structured_output=False)
    def search(query: str, limit: int = 10) -> str:
        """Search what earlier sessions in this project learned: rules, decisions, traps and errors."""
        with opened() as memory:
            return _as_memory(lookup.find(memory, query, max(1, min(limit, 50))))

    @server.tool(annotations=_READS, structured_output=False)
    def show(uri: str = "memory://root") -> str:
        """Read a file of memory, such as memory://root/MEMORY.md. memory://root lists them."""
        with opened() as memory:
            return browsing.show(memory, uri)

    @server.tool(annotations=_READS, structured_output=False)
    def why(entry: str) -> str:
        """The quotes, speaker and date behind an entry, named by its id or a few of its words."""
        with opened() as memory:
            found = lookup.by_id_or_words(memory, entry, trusted_only=True)
            return _as_memory([explaining.explain(scope, fact) for scope, fact in found])

    @server.tool(annotations=_ADDS, structured_output=False)
    def remember(text: str) -> str:
        """Save one short, lasting fact for later sessions in this project, when the user asks you to."""
        with opened() as memory:
            return f"Remembered as [f:{control.remember(memory, text, by_agent=True).id}]."

    server.run()


def _as_memory(found: Sequence[lookup.Hit]) -> str:
    """The results as one JSON object, since Gemini rejects a list. Extraction knows it by the citations."""
    return json.dumps(
        {"results": [{**each, "cite": f"[f:{each['id']}]"} for each in found]}, ensure_ascii=False
    )
