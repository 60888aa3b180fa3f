"""The routes of the API, in one module for each thing that they serve."""
