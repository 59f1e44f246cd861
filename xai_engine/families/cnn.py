from torch import nn

from xai_engine.families.folded import CONVOLUTIONS, NORM_EPSILON


def convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
        nn.BatchNorm2d(outputs, NORM_EPSILON, momentum=0.2),
        nn.ReLU(inplace=True),
    )


def cnn(layers: int, classes: int, width: int) -> nn.Module:
    """Halves the picture early, because work at full size is what costs most on a CPU."""
    steps = []
    for multiple, stride, size in CONVOLUTIONS:
        steps.append(convolution(layers, multiple * width, stride, size))
        layers = multiple * width
    return nn.Sequential(*steps, nn.Flatten(), nn.Linear(16 * layers, classes))
