"""What we add to the Markdown parser: GitHub's habits, and those of other generators."""
