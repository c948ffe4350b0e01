"""Every limit on what users, protocols and models can ask of the runner. See docs/limits.md."""

# Any file or piped input, such as a data set.
MAX_FILE_BYTES = 64_000_000
# A protocol with all that it names; also any one role, schema or configuration file.
MAX_PROTOCOL_BYTES = 2_000_000
# All of a run's inputs together, the brief among them.
MAX_INPUT_CHARACTERS = 8_000_000
MAX_REPLY_CHARACTERS = 2_000_000

# Of YAML, of JSON in a reply or an input, and of data that a template builds.
MAX_DEPTH = 64
# In one YAML file, once its aliases are expanded.
MAX_YAML_VALUES = 200_000

MAX_TEMPLATE_OUTPUT = 20_000_000
# All the values that one rendering builds on its way, counted in characters.
MAX_TEMPLATE_WORK = 100_000_000
MAX_TEMPLATE_SECONDS = 5.0
MAX_NUMBER_BITS = 10_000
# Checking one value against one schema.
MAX_SCHEMA_SECONDS = 5.0

MAX_CALLS_PER_RUN = 100_000
# A loop's `max`, or a group's `replicas`.
MAX_COUNT = 100_000
