"""The Python API, which the command line and command plugins use too."""
