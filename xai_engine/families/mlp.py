from torch import nn


def mlp(layers: int, classes: int, width: int) -> nn.Module:
    def dense(inputs: int, outputs: int) -> nn.Module:
        return nn.Sequential(nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs), nn.ReLU())

    return nn.Sequential(
        nn.Flatten(),
        dense(layers * 28 * 28, 16 * width),
        dense(16 * width, 8 * width),
        nn.Linear(8 * width, classes),
    )
