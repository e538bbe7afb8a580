"""The colour of each class, in the page and in figures. A class is always named in text too."""

import colorsys

# After Okabe and Ito's palette for colour-blind readers.
_FIRST = ("#dd8522", "#2f74bd", "#1a9e77", "#c9699f", "#62b8e6", "#a8431a", "#cfc02f", "#77738f")


def class_color(label: int) -> str:
    if label < len(_FIRST):
        return _FIRST[label]
    # The golden angle keeps neighbouring classes far apart in hue.
    channels = colorsys.hls_to_rgb(label * 0.382 % 1, (0.38, 0.68, 0.52)[label % 3], 0.55)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
