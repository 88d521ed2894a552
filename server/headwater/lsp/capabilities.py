"""What the client said that it can take, where that decides the form of an answer."""

from dataclasses import dataclass
from typing import Any, Self

from lsprotocol import types as lsp


@dataclass(frozen=True)
class Capabilities:
    markdown_hover: bool
    nested_symbols: bool
    all_outline_kinds: bool
    """A client that lists any kinds copes with all. One that lists none knows only those of the first LSP."""
    all_search_kinds: bool
    all_completion_kinds: bool
    action_literals: bool
    applies_edits: bool
    document_changes: bool
    moves_files: bool
    shows_progress: bool
    watches_files: bool
    refreshes_lenses: bool

    @classmethod
    def of(cls, capabilities: lsp.ClientCapabilities) -> Self:
        def stated(path: str) -> Any:
            value: object = capabilities
            for name in path.split("."):
                value = getattr(value, name) if value else None
            return value

        formats = stated("text_document.hover.content_format") or [lsp.MarkupKind.Markdown]
        actions = stated("text_document.code_action")
        operations = stated("workspace.workspace_edit.resource_operations") or ()
        return cls(
            markdown_hover=formats[0] == lsp.MarkupKind.Markdown,
            nested_symbols=bool(stated("text_document.document_symbol.hierarchical_document_symbol_support")),
            all_outline_kinds=bool(stated("text_document.document_symbol.symbol_kind.value_set")),
            all_search_kinds=bool(stated("workspace.symbol.symbol_kind.value_set")),
            all_completion_kinds=bool(stated("text_document.completion.completion_item_kind.value_set")),
            action_literals=not actions or bool(actions.code_action_literal_support),
            applies_edits=bool(stated("workspace.apply_edit")),
            document_changes=bool(stated("workspace.workspace_edit.document_changes")),
            moves_files=lsp.ResourceOperationKind.Rename in operations,
            shows_progress=bool(stated("window.work_done_progress")),
            watches_files=bool(stated("workspace.did_change_watched_files.dynamic_registration")),
            refreshes_lenses=bool(stated("workspace.code_lens.refresh_support")),
        )
