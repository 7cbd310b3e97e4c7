"""What the old site's Markdown options did, written into the text itself."""

from pagehook.admin.importing.code import blocks_of

TEX_TEMPLATE = "{#- A formula, kept from being read as Markdown. -#}\n{{ inner_text }}\n"


def with_line_breaks(text: str) -> str:
    lines = text.split("\n")
    for start, end in blocks_of(text, "paragraph_open"):
        for at in range(start, end - 1):
            is_markup = lines[at].endswith(("  ", "\\", "|", ">}}", "<br>"))
            if not is_markup and not lines[at + 1].lstrip().startswith("{{<"):
                lines[at] += "  "
    return "\n".join(lines)
