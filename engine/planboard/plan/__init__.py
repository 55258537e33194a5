"""What a plan is and what it means. Nothing here does I/O."""
