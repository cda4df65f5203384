"""Finding passages: the web, the owner's notes and the machine."""
