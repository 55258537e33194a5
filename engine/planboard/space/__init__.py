"""What takes a workspace's space, and pruning it. The Storage page and `planboard prune` only draw this."""
