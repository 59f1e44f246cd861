from PIL import Image, ImageOps


def on_paper(pixels, side=200, margin=40):
    """A 28 x 28 sample as someone might upload it: large, dark on light, with a margin."""
    image = Image.fromarray(255 - pixels).resize((side, side), Image.Resampling.BICUBIC)
    return ImageOps.expand(image, margin, 255)
