"""The properties of a terrain object."""
