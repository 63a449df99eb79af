"""Limits on input, far above ordinary use. docs/limits.md lists them."""

FILE_BYTES = 4 << 20
PROSE_BYTES = 256 << 10
# What a text's links or table cells may expand to: so many times its length, and the slack.
PROSE_GROWTH, PROSE_SLACK = 10, 64 << 10
IMAGE_BYTES = 16 << 20
TOML_BYTES = 128 << 10
MECHANISM_BYTES = 64 << 20  # every variant repeats the sources and the prose
CASE_BYTES = 128 << 20  # of a published page or record, and of all that a bundle unpacks to
SHARED_FILES = 1000  # in support/, with the tests
SHARED_BYTES = 16 << 20
STATEMENTS_PER_FIXTURE = 200
STATEMENT_LENGTH = 64 << 10  # with what it is expected to show
PACKAGES = 100  # that an environment declares
PATH_LENGTH = 4096
NESTING = 64
FIXTURES_PER_VARIANT = 1000
VARIANTS_PER_MECHANISM = 1000
DRAW, MOST_DRAWN = 1000, 20_000  # fixtures from one contract: by default, and at most
ATTEMPTS = 20
TAGS = 100  # each makes a page
PROBLEMS_PER_FILE = 20  # more would bury the other files' problems, and be slow to trace
