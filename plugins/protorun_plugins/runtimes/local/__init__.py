"""The embedded model: llama.cpp inside this process. It needs the extra `[local]`."""
