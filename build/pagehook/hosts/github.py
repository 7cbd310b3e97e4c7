"""GitHub Pages. It has clean URLs and a 404 page, but no rules: stub pages do the redirecting."""

from pagehook.hosts.rules import Host

HOST = Host(
    {".nojekyll": lambda settings, rules: ""}, needs_folder_stubs=True, redirects_spellings=False
)
