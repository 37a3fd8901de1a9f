"""Every threshold of the built-in detector. They are hashed into the cache key, so a change teaches again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # The canvas. The backbone sees it at half size, so that edges are placed finer than its 14-pixel patches.
    patch: int = 28
    cells: int = 4  # along a patch's side; the head classifies cells
    fewest_patches: int = 400  # with fewer, even broad parts lose their outlines
    most_patches: int = 2000  # attention grows with the square of this
    aspect_tolerance: float = 0.01  # scaling a photo rounds its sides

    # The backbone.
    blocks: int = 6  # of twelve; later ones know better what a thing is and worse where it ends
    largest_weight: int = 63  # with eight bits, sums of two products overflow on processors without VNNI
    # These meet outliers. In integers they would cause three quarters of the features' error.
    float_layers: tuple[str, ...] = ("0.attention.output.dense", "0.mlp.fc1", "0.mlp.fc2", "2.mlp.fc2")
    backdrop_tolerance: int = 14  # grey levels of noise and shading within a plain patch

    # From boxes to masks.
    mask_side: int = 1024  # SAM's own resolution
    true_hole: float = 0.1  # a hole below this share of its part is a flaw in the mask, such as a letter

    # The training set has samples enough for so many patches, and so many copies of each reference.
    training_patches: int = 32_000
    copies: int = 6
    fewest_samples: int = 18
    most_samples: int = 120
    movable_share: float = 0.12  # a part that takes more of the photo has nowhere to be pasted
    broad_patches: int = 25  # from this area on, most patches of a part show nothing of its outline
    distinct_colour: float = 18  # in CIELAB; a synthetic anomaly nearer to a part would teach against it

    # The head: as small as still fits a few photos in seconds.
    hidden_units: int = 192
    steps: int = 1200
    batch: int = 256
    learning_rate: float = 6e-3
    weight_decay: float = 0.2
    feature_noise: float = 0.5  # keeps it from leaning on what only these few photos share
    validation_overlap: float = 0.4  # a mark that is found again with less was not learned

    # Edges.
    sure_probability: float = 0.9  # below this, colours decide which side a pixel is on
    colour_noise: float = 4 / 255  # the least spread of a colour, as of a camera's noise
    colour_freedom: int = 4  # of Student's t, whose heavy tails leave a glint to the head

    # Instances. Below these shares of the smallest marked one, a region is:
    speck_share: float = 0.03  # noise, and dropped
    scrap_share: float = 0.08  # too small to be worth a doubt
    possible_share: float = 0.2  # no instance
    sure_share: float = 0.3  # perhaps no instance
    fragment_share: float = 0.6  # perhaps a piece of another part
    rival_probability: float = 0.15  # with which the part that it touches takes such a fragment over
    suspect_score: float = 0.45  # the anomaly score above which a region is perhaps not the part
    impostor_score: float = 0.7  # and surely not

    # Touching instances. So much of a marked shape must be left to explain for one more to be:
    split_sure: float = 0.58
    split_possible: float = 0.45
    convex_share: float = 0.95  # a region this convex has no neck, and may as well be one larger thing
    most_touching: int = 16  # more would take too long to lay out, and are counted by their area
    template_area: int = 220  # pixels, which show a shape well enough and match quickly
    template_turn: int = 10  # degrees

    # Kinds, in standard deviations.
    kinds_apart: float = 4  # at most, as copies of a reference agree far better than real photos do
    kind_unlike: float = 5  # a colour this far from every kind is none of them
    kind_close: float = 5  # a kind whose squared distance is this near to the best cannot be ruled out
    kind_shrinkage: float = 10 / 11  # there are far more features than marked instances

    # Foreign objects, in cosine distances to the memory bank.
    coreset: int = 1600
    least_usual: float = 0.15  # the usual distance is the photo's median, as other light moves all patches
    other_product: float = 0.39  # a median that no light explains
    odd_excess: float = 0.14  # beyond the usual, a patch is foreign if the head thinks so too
    sure_excess: float = 0.32  # and this far beyond, whatever the head thinks
    foreign_probability: float = 0.3  # from which the head thinks so
    fewest_foreign_cells: int = 4  # fewer are noise

    # Photo quality. Blur is a Gaussian's sigma, in pixels of the photo scaled to this longest side.
    quality_side: int = 400
    most_blur: float = 1.0  # added to the references'; more moves edges and hides thin parts
    probe_blur: float = 1.5  # added on purpose, to see how much sharpness there was to lose
    least_contrast: float = 0.25  # of the references'

    # Registration of the scenery.
    faint_edge: int = 12  # grey levels; weaker edges are noise, or soft shadows that move with a part
    farthest_shift: float = 0.1  # of the longer side; the search grows with its square
    clearance: float = 0.05  # of the longer side, as far as a part's own rim or shadow may reach
    fewest_edges: float = 0.01  # of the photo; fewer match by chance
    least_match: float = 0.5  # the correlation of scenery that has moved as one
    rival_match: float = 0.8  # of the best; a pegboard or rails fit nearly as well elsewhere


SETTINGS = Settings()
PATCH, CELLS = SETTINGS.patch, SETTINGS.cells
