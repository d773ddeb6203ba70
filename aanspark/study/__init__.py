"""The study folder, through which alone the stages talk."""
