"""What lets a project or a checkpoint of OpenEvolve's run here."""
