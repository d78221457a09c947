from apstudio.examples import examples_folder


def test_a_fibre_that_passes_beside_the_value_of_a_neuron_reaches_it(user):
    user.open(examples_folder() / "reliable-net.aps")
    user.document.enter_node("Shaky")
    user.wait()
    scene = user.canvas.scene()
    scene.finish_routing()
    neuron = next(item for item in scene.nodes.values() if item.node.label == "u")
    ends = [item.curve.end for item in scene.links.values() if item.link.target == neuron.node.id]
    assert [round(abs(end - neuron.centre)) for end in ends] == [neuron.form.half_width] * 2
