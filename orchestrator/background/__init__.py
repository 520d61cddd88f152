"""The modules that a running program of version 0.1 starts by name. They only hand over to `worker/`."""
