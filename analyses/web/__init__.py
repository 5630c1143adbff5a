"""The pages: a thin door onto the same services as the API."""
