"""Pruning a network by Optimal Brain Surgeon (Hassibi and Stork, 1993)."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from ..core.backward import REFIT_COUNT
from ..core.dataset import Columns, Integers, LaggedDataset, Rows
from ..core.evaluation import SearchContext, SubsetEvaluation
from ..core.model import FittedModel
from ..models.mlp import MLP
from ..models.mlp_fit import MLPFit, Network, build_training_matrix

#: Removing the weights one by one takes a time that grows with the fourth power of their number.
MAX_WEIGHT_COUNT = 500


class PruningStep(NamedTuple):
    """One network on the path, in standardised units.

    It has so many `weights` and `inputs` left after what was `removed`. The `saliency` is the rise
    in training error that was predicted; the `training_error` and `estimate` follow retraining.
    """

    weights: int
    inputs: int
    removed: str
    saliency: float
    training_error: float
    estimate: float


class Removal(NamedTuple):
    """The `name` of what was removed, the predicted rise in Σe², and the network that is left."""

    name: str
    saliency: float
    evaluation: SubsetEvaluation


@dataclass(frozen=True, kw_only=True)
class PrunedContext(SearchContext):
    """A context that trains one set of columns from a pruned network, so that folds stay pruned.

    The network `start` reads the `start_columns` of `start_dataset`. Any other set, as in a later
    backward elimination, is trained as usual.
    """

    start: Network
    start_dataset: LaggedDataset
    start_columns: Columns

    def train(
        self, columns: Columns, rows: Rows, warm_start: FittedModel | None = None
    ) -> FittedModel:
        is_pruned_set = self.dataset is self.start_dataset and columns == self.start_columns
        if not columns or not is_pruned_set:
            return super().train(columns, rows, warm_start)
        data = build_training_matrix(self.dataset, columns, rows.times)
        network = cast(MLP, self.model).train_network(data, self.start, tune_decay=False)
        return MLPFit(self.dataset, columns, rows, network)


def compute_pruning_path(
    evaluation: SubsetEvaluation, *, by_input: bool
) -> tuple[SubsetEvaluation, list[PruningStep]]:
    """Remove the least salient weight, or all those of one input, until no input is left.

    Returns the network with the lowest estimate, and a step for each network from the first.
    """
    weight_count = len(evaluation.fitted.get_parameters())
    if weight_count > MAX_WEIGHT_COUNT and not by_input:
        raise ValueError(
            f"The network has {weight_count:,} weights, and the limit for by='weight' is "
            f"{MAX_WEIGHT_COUNT}. Prune with by='input' first, or use fewer hidden units."
        )
    best = evaluation
    current = evaluation
    path = [build_step(Removal("", np.nan, evaluation))]
    for _ in evaluation.context.track_progress(range(weight_count), "Pruning"):
        if not current.columns:
            break
        removal = find_best_removal(current, by_input=by_input)
        path.append(build_step(removal))
        current = removal.evaluation
        if current.error <= best.error:  # In a tie, the smaller network is kept.
            best = current
    return best, path


def build_step(removal: Removal) -> PruningStep:
    """Return the record of the network that a removal leaves."""
    fit = removal.evaluation.fitted
    return PruningStep(
        weights=len(fit.get_parameters()),
        inputs=len(fit.columns),
        removed=removal.name,
        saliency=removal.saliency / fit.rows.count,
        training_error=fit.training_error,
        estimate=removal.evaluation.error,
    )


def find_best_removal(current: SubsetEvaluation, *, by_input: bool) -> Removal:
    """Return the removal of the least salient weight, or of the best of a few inputs."""
    fit = cast(MLPFit, current.fitted)
    if by_input:
        labels = map(fit.dataset.get_label, fit.columns)
        groups = {label: fit.find_input_weights(index) for index, label in enumerate(labels)}
        # Removing an input is a long step, whose cost the curvature predicts badly.
        trial_count = REFIT_COUNT
    else:
        names = list(fit.get_parameters())[:-1]  # The output's bias is never removed.
        groups = dict(zip(names, fit.free_indices[:-1, None], strict=True))
        trial_count = 1

    saliencies = {name: fit.compute_obs_update(indices)[1] for name, indices in groups.items()}
    ranked_names = sorted(groups, key=lambda name: (saliencies[name], name))
    removals = [
        Removal(name, saliencies[name], remove_weights(current, groups[name]))
        for name in ranked_names[:trial_count]
    ]
    return min(removals, key=lambda removal: removal.evaluation.error)


def remove_weights(current: SubsetEvaluation, removed_indices: Integers) -> SubsetEvaluation:
    """Take Optimal Brain Surgeon's step, and drop the units and inputs that it disconnects."""
    fit = cast(MLPFit, current.fitted)
    step, _ = fit.compute_obs_update(removed_indices)
    is_free = np.zeros(len(fit.weights), dtype=bool)
    is_free[fit.free_indices] = True
    is_free[removed_indices] = False

    # A unit goes with its last input or its output weight. These two are views of `is_free`.
    is_hidden_free = is_free[: fit.hidden_weights.size].reshape(fit.hidden_weights.shape)
    is_output_free = is_free[fit.hidden_weights.size : -1]
    is_output_free &= is_hidden_free[:, :-1].any(axis=1)
    is_hidden_free &= is_output_free[:, None]
    weights = np.where(is_free, fit.weights + step, 0.0)

    # An input goes with its last weight, and the vector of weights loses its entries.
    is_input_used = is_hidden_free[:, :-1].any(axis=0)
    columns = tuple(fit.columns[index] for index in np.flatnonzero(is_input_used))
    is_retained = np.ones(len(weights), dtype=bool)
    is_input_or_bias = np.append(is_input_used, True)
    is_retained[: fit.hidden_weights.size] = np.tile(is_input_or_bias, fit.unit_count)
    start = Network(weights[is_retained], np.flatnonzero(is_free[is_retained]), fit.network.decay)

    context = current.context
    pruned_context = PrunedContext(
        context.dataset,
        context.model,
        context.estimator,
        context.random_state,
        context.track_progress,
        start=start,
        start_dataset=context.dataset,
        start_columns=columns,
    )
    return pruned_context.evaluate(columns, current.rows)
