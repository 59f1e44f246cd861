from torch import nn


def convolution(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False),
        nn.BatchNorm2d(outputs, momentum=0.2),
        nn.ReLU(inplace=True),
    )


def cnn(layers: int, classes: int, width: int) -> nn.Module:
    """Halves the picture early, because work at full size is what costs most on a CPU."""
    return nn.Sequential(
        convolution(layers, width, stride=2, size=5),
        convolution(width, 2 * width, stride=2),
        convolution(2 * width, 2 * width),
        convolution(2 * width, 4 * width, stride=2),
        nn.Flatten(),
        nn.Linear(64 * width, classes),
    )
