"""Sizes past which input is refused. Each is far above real use."""

MIB = 1024 * 1024

BODY_BYTES = 8 * MIB
FILE_BYTES = 2 * BODY_BYTES  # a stored article is indented, so it outgrows its delivery
SITEMAP_BYTES = 64 * MIB  # the format allows 50
BATCH = 1000  # articles in one request
JSON_DEPTH = 64
ID_CHARACTERS = 1000
PATH_CHARACTERS = 2000
PATH_SEGMENTS = 16
ADDRESS_BYTES = 900  # an S3 key holds 1,024, language and prefix included
MARKDOWN_BYTES = 1_000_000
MARKDOWN_SECONDS = 3  # of processor time; a file of prose at the limit needs a sixth of it
FRONT_MATTER_BYTES = 4 * MIB  # once read, with YAML's aliases written out

# For one article, in all its languages together.
LANGUAGES = 100
TAGS = 100  # and as many authors, in each language
PARTS = 20_000  # sections, questions, sources and takeaways
HTML_CHARACTERS = 6_000_000
HTML_TAGS = 200_000
LINKS = 20_000
REMOTE_FILES = 1000  # images and other files that are copied from a sender

# Characters of code that are highlighted. Past these it is not refused, but stays plain.
CODE_IN_PAGE = 300_000
CODE_IN_BLOCK = 30_000
CODE_IN_LINE = 1000
CODE_BLANKS = 200  # in a row
PLAYERS = 200  # in one section; further videos stay links

HTML_DEPTH = 200
HTML_ATTRIBUTES = 1000  # of one tag
IMAGE_BYTES = 20 * MIB
REMOTE_FILE_BYTES = 100 * MIB  # of one that is no image
IMAGE_PIXELS = 50_000_000
