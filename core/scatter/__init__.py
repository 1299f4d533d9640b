"""Where the plants and rocks of a world stand."""
