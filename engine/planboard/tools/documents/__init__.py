"""Reading documents in processes of their own, and searching them."""
