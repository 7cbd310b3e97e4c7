"""How templates become Python. Jinja's own way spends a third of a page's time on small calls."""

from collections.abc import Iterable
from itertools import groupby

from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from markupsafe import Markup, escape

_YIELDING = (nodes.Block, nodes.Include)


def as_html(value: object) -> str:
    """Its result is only joined to others, so plain text needs no Markup made of it."""
    if type(value) is str:
        if "&" in value or "<" in value or ">" in value or '"' in value or "'" in value:
            return escape(value)
        return value
    return value if type(value) is Markup else escape(value)


class Compiler(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        self.writeline(f"from {__name__} import as_html")
        self.writeline("from operator import call")
        super().visit_Template(node, frame)

    def visit_Import(self, node: nodes.Import, frame: Frame) -> None:
        """Macros get what their page has. Jinja would else keep one copy for all pages."""
        node.with_context = True
        super().visit_Import(node, frame)

    def visit_FromImport(self, node: nodes.FromImport, frame: Frame) -> None:
        node.with_context = True
        super().visit_FromImport(node, frame)

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        """One statement for a whole run of text and values."""
        if frame.eval_ctx.volatile or not frame.eval_ctx.autoescape or frame.require_output_check:
            super().visit_Output(node, frame)
            return
        self.writeline(f"{frame.buffer} += ((" if frame.buffer else 'yield "".join((', node)
        for child in node.nodes:
            self.newline(child)  # so that an error names the right line
            if isinstance(child, nodes.TemplateData):
                self.write(f"{child.data!r},")
            else:
                self.write("as_html(")
                self.visit(child, frame)
                self.write("),")
        self.write("))")


class QuickCompiler(Compiler):
    """Gives the same text as long as every `a.b` is an attribute that exists, and else raises."""

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        self.write("(")
        self.visit(node.node, frame)
        self.write(f").{node.attr}")

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        """Nothing that a template can call needs its context."""
        self.write("call(")
        self.visit(node.node, frame)
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")

    def visit_EvalContextModifier(self, node: nodes.EvalContextModifier, frame: Frame) -> None:
        raise NotImplementedError("under {% autoescape %}, a macro does need its caller's context")

    def blockvisit(self, body: Iterable[nodes.Node], frame: Frame) -> None:
        """Yield seldom, since each piece is handed up through every block around it."""
        if frame.buffer or frame.require_output_check:
            super().blockvisit(body, frame)
            return
        self.writeline("pass")
        for yields, run in groupby(body, _must_yield):
            if yields:
                super().blockvisit(run, frame)
            else:
                self.buffer(frame)
                super().blockvisit(run, frame)
                self.writeline(f'yield "".join({frame.buffer})')
                frame.buffer = None


def _must_yield(node: nodes.Node) -> bool:
    return isinstance(node, _YIELDING) or any(node.find_all(_YIELDING))
