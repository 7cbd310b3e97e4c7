"""The builder: plan, render and write only what a change touches."""
