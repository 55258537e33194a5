"""Clients for what tools reach outside the process. Each imports its slow library when first used."""
