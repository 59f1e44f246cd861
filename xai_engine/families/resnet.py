from torch import nn


def resnet50(layers: int, classes: int, width: int) -> nn.Module:
    """ResNet50 from random weights. Its width is fixed by the architecture."""
    from torchvision import models  # takes a second to import, and only this family needs it

    network: nn.Module = models.resnet50(num_classes=classes, zero_init_residual=True)
    network.conv1 = nn.Conv2d(layers, 64, 7, 2, 3, bias=False)
    return network
