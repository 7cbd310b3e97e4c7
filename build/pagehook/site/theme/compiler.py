"""How templates become Python. Jinja's own way spends a third of a page's time on small calls."""

from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from markupsafe import Markup, escape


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
        super().visit_Template(node, frame)

    def visit_Import(self, node: nodes.Import, frame: Frame) -> None:
        """Macros get what their page has. Jinja would else keep one copy for all pages."""
        node.with_context = True
        super().visit_Import(node, frame)

    def visit_FromImport(self, node: nodes.FromImport, frame: Frame) -> None:
        node.with_context = True
        super().visit_FromImport(node, frame)

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        """One string for a whole run of text and values."""
        if frame.eval_ctx.volatile or not frame.eval_ctx.autoescape or frame.require_output_check:
            super().visit_Output(node, frame)
            return
        self.start_write(frame, node)
        self.write("(" if len(node.nodes) == 1 else '"".join([')
        for number, child in enumerate(node.nodes):
            self.write("," if number else "")
            self.newline(child)  # so that an error names the right line
            if isinstance(child, nodes.TemplateData):
                self.write(repr(child.data))
            else:
                self.write("as_html(")
                self.visit(child, frame)
                self.write(")")
        self.write(")" if len(node.nodes) == 1 else "])")
        self.end_write(frame)


class QuickCompiler(Compiler):
    """Gives the same text as long as every `a.b` is an attribute that exists, and else raises."""

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:
        self.write("(")
        self.visit(node.node, frame)
        self.write(f").{node.attr}")
