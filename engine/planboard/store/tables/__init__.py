"""The tables of planboard.toml, a module for each service, so that an export holds only those that it reads."""
