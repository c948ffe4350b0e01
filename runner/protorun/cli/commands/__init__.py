"""One module for each command, found by its name. Each keeps its imports light."""
