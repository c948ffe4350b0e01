"""From YAML to a frozen, checked Protocol. Nothing here uses the network."""
