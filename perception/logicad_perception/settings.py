"""The thresholds of parts and appearance. They are hashed into the cache key, so a change teaches again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # The canvas. The backbone sees it at half size, so that edges are placed finer than its 14-pixel patches.
    patch: int = 28
    cells: int = 4  # along a patch's side; the head classifies cells
    fewest_patches: int = 400  # with fewer, even broad parts lose their outlines
    most_patches: int = 2000  # attention grows with the square of this
    # With good photos, which make up for coarser patches. The thinnest part raises the number up to a point.
    product_patches: int = 280  # more found no more defects
    detailed_patches: int = 330
    thickest_patch: float = 2.5  # times that part; only to keep under this does the number rise further
    loose_patches: int = 800  # at most, if the product is not located; comparing them all takes their square
    finest_patch: int = 7  # pixels of the photo; there is nothing to see in fewer
    aspect_tolerance: float = 0.01  # scaling a photo rounds its sides

    # The backbone.
    blocks: int = 6  # of twelve; later ones know better what a thing is and worse where it ends
    middle_block: int = 4  # its features and the last one's together show surface defects best
    largest_weight: int = 63  # with eight bits, sums of two products overflow on processors without VNNI
    calibration_pictures: int = 3  # more leave the error of the rounding as it is
    usual_channels: float = 0.9  # of a layer's inputs; the others are scaled down to the highest of these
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
    steady_probability: float = 0.8  # of a cell over all good photos, which settles it where one is unsure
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
    most_templates: int = 5  # of the marked shapes, from the smallest to the largest
    template_area: int = 220  # pixels, which show a shape well enough and match quickly
    template_turn: int = 10  # degrees

    # Kinds, in standard deviations.
    kinds_apart: float = 4  # at most, as copies of a reference agree far better than real photos do
    kind_unlike: float = 5  # a colour this far from every kind is none of them
    kind_close: float = 5  # a kind whose squared distance is this near to the best cannot be ruled out
    kind_shrinkage: float = 10 / 11  # there are far more features than marked instances

    # Foreign objects, in cosine distances to the memory bank.
    coreset: int = 1600
    usual_sample: int = 7  # one patch in so many tells the usual distance well enough
    least_usual: float = 0.15  # the usual distance is the photo's median, as other light moves all patches
    other_product: float = 0.39  # a median that no light explains
    odd_excess: float = 0.14  # beyond the usual, a patch is foreign if the head thinks so too
    sure_excess: float = 0.32  # and this far beyond, whatever the head thinks
    foreign_probability: float = 0.3  # from which the head thinks so
    fewest_foreign_cells: int = 4  # fewer are noise

    # Photo quality. Blur is a Gaussian's sigma, in pixels of the photo scaled to this longest side.
    quality_side: int = 400
    most_blur: float = 1.0  # added to the references'; more moves edges and hides thin parts
    blur_spread: float = 1.3  # times the good photos' own, as the cut-out of a small product magnifies it
    probe_blur: float = 1.5  # added on purpose, to see how much sharpness there was to lose
    least_contrast: float = 0.25  # of the references'

    # Registration of the scenery.
    faint_edge: int = 12  # grey levels; weaker edges are noise, or soft shadows that move with a part
    farthest_shift: float = 0.1  # of the longer side; the search grows with its square
    clearance: float = 0.05  # of the longer side, as far as a part's own rim or shadow may reach
    fewest_edges: float = 0.01  # of the photo; fewer match by chance
    least_match: float = 0.5  # the correlation of scenery that has moved as one
    rival_match: float = 0.8  # of the best; a pegboard or rails fit nearly as well elsewhere

    # Locating. Fits are correlations; those below are counted down from the good photos' worst.
    coarse_area: int = 26**2  # pixels of the product in the search, which is over every place and angle
    fine_area: int = 48**2  # in the alignment; with more, a thread or a weave pulls it aside
    highest_frequency: float = 0.25  # of the search, in cycles a pixel
    template_margin: float = 0.12  # of the product's size; the emptiness around it is part of its shape
    faint_share: float = 0.7  # of the mean gradient; weaker edges count less
    similar_fit: float = 0.55  # with the reference, and
    rigid_fit: float = 0.8  # with their mean; below either, good products have no one shape
    usual_reach: int = 13  # coarse pixels from where the good photos have it: half the product's size
    farthest_reach: int = 100  # the search grows with its square
    usual_turn: int = 12  # degrees from an angle that a good photo has
    usual_fit: float = 0.05  # a fit this near to theirs needs no search of other angles
    unusual_turn: float = 0.1  # by which such an angle must fit better, as a symmetric product fits several
    lost_fit: float = 0.25  # from here on, the product is not found
    empty_fit: float = 0.35  # and from here on, its usual place is empty, so it may lie elsewhere
    most_overlap: float = 0.4  # of two templates on two products, which only their margins may share
    rival_fit: float = 0.1  # a coarse fit this near to the best one is aligned too

    # The product's outline.
    margin: float = 0.06  # of its size; a burr or a bent lead must still be in view
    steady_edge: float = 0.7  # an edge's mean over the aligned good photos, if it belongs to the product
    most_unmarked: float = 2  # times the area of the marks; more is scenery
    fairly_marked: float = 0.88  # of the product; with less, the rest goes into the templates too
    # Beyond what good photos hide, so much of the marked area, and of all the product, may be off the photo.
    most_hidden: tuple[float, float] = (0.01, 0.05)

    # The memory bank of the good photos.
    fewest_good: int = 5  # fewer say nothing of how products vary
    most_good: int = 48  # the search grows with them, and more add little
    most_pictures: int = 64  # with the copies in other light
    most_pairs: int = 3_000_000  # of patches to compare for a product of no one shape
    # A copy in other light. It is moved too, since a part seldom lies on the patches as it did before.
    copy_gains: tuple[float, ...] = (0.75, 1.25, 0.87, 1.12)
    copy_cast: float = 0.05
    copy_turn: float = 0.9  # degrees
    copy_shift: int = 11  # pixels
    copy_noise: float = 5  # grey levels
    least_deviation: float = 1e-4  # of a feature; the rounding to integers alone gives more
    dimensions: int = 128  # more would fit the noise of these photos, and flatter cross-validation
    whitening_floor: float = 0.4  # of the mean variance; it keeps rare directions from being blown up
    neighbour_reach: int = 2  # patches by which a part may lie off its place
    neighbours: int = 6  # blended, they cover the shifts within a patch
    blend_ridge: float = 0.05  # keeps the blend from reaching far beyond them
    local_share: float = 0.8  # of the usual distance is that place's own, and the rest the product's
    map_blur: float = 0.6  # patches; a defect shows in several, and the backbone's own outliers in one
    usual_share: float = 0.8  # of the good photos have the part on a patch that is its usual place
    odd_deviations: float = (
        2  # above the good photos' median, a patch may be foreign or leave a count in doubt
    )
    scenery_score: float = 0.8  # less than the worst patch of nearly any good photo
    shared_cover: float = 1 / 3  # of a patch, which then speaks of this part even if another has more of it
    least_cover: float = 0.03  # of a patch; a part's rim is the part's

    # Known defects.
    defect_patches: int = 12  # of a bad photo, the oddest, which are taken to show its defect
    rest_oddness: float = 0.7  # what is odd between the parts counts less there, as it is often dust
    least_residual: float = 0.5  # of the usual, squared; a shorter one points anywhere

    # Colour and print.
    most_signatures: int = 20  # instances of a part on each good photo
    most_gain: float = 1.6  # a change of exposure beyond this is no longer the light's
    overexposure: float = 1.25  # about as much as a lamp or an automatic exposure drifts
    most_cast: float = 0.15  # nor is more red or blue, as a logarithm
    lightness_weight: float = 0.5  # shadows and glints change lightness more than hue
    print_area: int = 1200  # pixels, which show a line of text
    print_share: float = 0.9  # of the part's length and breadth, clear of its outline
    print_slip: int = 2  # pixels by which it may lie off its part's centre
    print_shading: float = 5  # pixels; slower changes are light
    clear_turn: float = 0.08  # by which a turned print must fit better than an upright one
    least_print_fit: float = 0.6  # a print that fits worse every way is wrong, not turned


SETTINGS = Settings()
PATCH, CELLS = SETTINGS.patch, SETTINGS.cells
