"""What a workspace keeps: plans, versions, runs and settings."""
