"""`--help`: the list of commands in groups, and asking a command for its own."""

import sys
from typing import Any

from typer.core import TyperCommand, TyperGroup

# A command that is not named here is listed last, under "Other".
GROUPS = {
    "Every day": ("status", "list", "search", "why", "remember", "review", "view"),
    "Set up": ("install", "run", "doctor", "config", "completion", "uninstall"),
    "Correct memory": ("edit", "enforce", "history", "rollback", "forget"),
    "Share and keep": ("sync", "export", "import", "projects", "backup", "restore"),
    "Background work": ("drain", "pause", "resume", "watch", "capture", "log"),
    "Look closer": ("recap", "context", "show", "path", "read"),
    "For scripts and tools": ("extract", "consolidate", "mcp"),
}


class Commands(TyperGroup):
    """Commands whose help is never cut off. Click's classes depend on Typer's version, hence `Any`."""

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if command := super().get_command(ctx, cmd_name):
            command.short_help = command.get_short_help_str(sys.maxsize)  # Its first sentence.
        return command


class GroupedCommands(Commands):
    """Typer groups commands only with Rich, which is slow to import."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        left = {name: self.get_command(ctx, name) for name, each in self.commands.items() if not each.hidden}
        width = max(map(len, left))
        for heading, names in (*GROUPS.items(), ("Other", tuple(left))):
            if rows := [(name.ljust(width), left.pop(name).short_help) for name in names if name in left]:
                with formatter.section(heading):
                    formatter.write_dl(rows)


class TakesAnyText(TyperCommand):
    """An error message or a flag is a fine thing to search for, or to remember. Only a lone -h is help."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.ignore_unknown_options, ctx.help_option_names = True, ["--help"]
        return super().parse_args(ctx, ["--help"] if args == ["-h"] else args)
