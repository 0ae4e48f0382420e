"""Training, the only part besides two back ends that needs torch. Importing the package itself loads nothing."""
