"""The thresholds of discovery. They shape only the marks, so they are no part of a part model's key."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    # The survey.
    most_photos: int = 30  # more tell little else of what recurs
    thumbnail_side: int = 256  # of a square with as many pixels; noise and fine grain are gone at this size
    faint_edge: int = 30  # Sobel's response to a step of about 6 grey levels, which shading stays below
    edge_share: float = 0.3  # of the strongest edges; soft shadows are weaker
    stray_edges: float = 0.005  # on each side of the window are dust
    window_margin: float = 0.08  # of its longer side, so that the product does not seem to run off it
    patches: int = 400  # as few as still show a part of a hundredth of the window
    other_product: float = 0.46  # a cosine distance that neither kinds, light nor a turn explain
    strays: float = 0.1  # of the photos may be wrong ones, as in learning
    typical_photos: int = 3  # each costs five seconds; what is on all three is seldom there by chance

    # Candidates. A quality is SAM's predicted IoU times its stability score.
    proposal_side: int = 512
    finest_grid: int = 22  # points along a side
    most_points: int = 110  # they take two thirds of the time
    edge_gap: int = 4  # pixels, across which edges are one cluster
    most_wholes: int = 4  # the product is among the largest few things
    most_boxes: int = 32
    rival_peak: float = 0.85  # of the best likeness; another instance is nearly as like
    least_quality: float = 0.5  # a part has so poor a mask on one photo at most
    solid_quality: float = 0.72  # and from this one on, it is worth looking for on the others
    least_area: float = 0.0012  # of the window: half a patch
    one_piece: float = 0.85  # of a mask must hang together
    most_border: float = 0.12  # of its outline may be the window's; more is scenery or a neighbour
    same_mask: float = 0.8  # IoU

    # Recurrence. Shapes differ by the logarithms of their areas and elongations, and colours in CIELAB.
    twin_shape: float = 0.4  # for instances on one photo
    twin_features: float = 0.5  # loose instances lie at any angle, which features tell apart
    twin_colour: float = 25  # glints and shadows make instances differ by less
    shape_weight: float = 0.4  # beside the cosine of the features, in a match between photos
    least_match: float = 0.4  # two kinds of one part match better
    solid_group: float = 0.53  # quality times match; stains, crumbs and glints stay below
    apart: float = 0.15  # of the smaller; outlines of neighbours overlap by less
    within: float = 0.85  # and a part on top of another by more
    least_visible: float = 0.1  # of a lower part; a mere rim cannot be taught
    most_parts: int = 7  # each adds rules, and with them false rejects
    kinds_apart: float = 20  # a change of colour that nobody would put down to the light

    # What is inspected.
    hull_margin: float = 0.08  # of the marks' size; their own edges reach that far
    scenery_weight: float = 0.25  # not 0, as a product that fills the photo runs off it too
    marked_share: float = 0.6  # of the edges; locating adds what is joined to the marks

    # The trial.
    steady_area: float = 1.4  # a factor; beyond it, the part was lost or joined to something else
    most_trials: int = 4  # each one teaches


THRESHOLDS = Thresholds()
