"""The built-in plugins. They use only the public names of `protorun`, as any plugin would."""
