import apstudio as ap


def coder_and_field(**settings):
    """The least that can learn: the coder CU, linked to the associative field AF."""
    project = ap.Project(**settings)
    project.add("CU", "coder")
    project.add("AF", "associative")
    project.link("CU", "AF")
    return project
