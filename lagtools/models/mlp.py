"""The network with one hidden layer: its settings, and the schedule by which it is trained."""

from dataclasses import dataclass
from operator import attrgetter
from typing import ClassVar

import numpy as np

from ..core.checks import check_integer, check_range
from ..core.dataset import Array, Columns, LaggedDataset, Rows
from ..core.model import FittedModel, Model
from .mlp_fit import MLPFit, Network, build_training_matrix, round_to_grid
from .sampling import subsample_evenly

#: Each training step factorises the Hessian, in a time that is cubic in the number of weights.
MAX_WEIGHT_COUNT = 1_000
#: Below this fraction of the variance, more training always lowers the error a little, which a
#: search would attribute to the new lag.
MIN_TRAINING_ERROR = 1e-5
#: The limit of one run of Levenberg-Marquardt steps, in case it does not converge.
MAX_STEP_COUNT = 200

#: A warm start can be in a poor local minimum, so this many random starts are tried beside it.
#: Sensitivity: halving or doubling it changed no rate of recovery.
RESTART_COUNT = 3
#: The best restart is trained on a subsample, and takes this many steps on all the examples.
RESTART_STEP_COUNT = 3
#: Its cost, on the scale of a χ², must then be lower by this much, which is more than chance gives.
#: Sensitivity: halving or doubling it changed no rate of recovery.
RESTART_MIN_IMPROVEMENT = 10

#: A doubled decay must lower the cost by this much, so that doubling ends on a plateau.
DECAY_MIN_IMPROVEMENT = 1

#: To save time, random starts are compared on at most this many examples.
MAX_START_ROW_COUNT = 3_000
#: After this many steps, only the best third of the random starts is trained further.
#: Sensitivity: halving or doubling it changed no rate of recovery.
SCREENING_STEP_COUNT = 12
#: The decay of a random start, which is small so that units grow before the evidence rule acts.
#: Sensitivity: halving or doubling it changed no rate of recovery.
INITIAL_DECAY = 0.01


@dataclass(frozen=True)
class MLP(Model):
    r"""A network with one hidden layer of tanh units, and a linear output.

    .. math:: f(\mathbf{x}) = v_0 + \sum_j v_j \tanh\Bigl(w_{j0} + \sum_i w_{ji} x_i\Bigr)

    Levenberg-Marquardt steps minimise :math:`\sum e_t^2 + \lambda \|\mathbf{w}\|^2` on
    standardised data, where :math:`\mathbf{w}` holds every weight but :math:`v_0`. A network may
    have up to 1,000 weights: ``hidden * (lags + 2) + 1``.

    A search trains each network on from the last one, and from a few random starts, unless the last
    one's error is already below :math:`10^{-5}` of the variance. Training gives the same weights,
    to the last bit, on every processor.

    Parameters
    ----------
    hidden
        The number of hidden units. The papers use 5. The decay switches off spare units, so too
        many cost time, whereas too few cost accuracy.
    decay
        The weight decay :math:`\lambda`. None chooses it during training by the evidence rule,
        :math:`\lambda = \hat P \hat\sigma^2 / \|\mathbf{w}\|^2`, with :math:`\hat P` effective
        parameters and :math:`\hat\sigma^2 = \sum e_t^2 / (N - \hat P)`, and then doubles it for
        as long as that raises the evidence.
    starts
        How many random starts a fit from scratch tries; `random_state` seeds them. The one with
        the greatest evidence is kept or, if `decay` is given, the one with the lowest cost.

    Examples
    --------
    >>> import lagtools as lt
    >>> y = lt.datasets.cosine_map(1000, noise=0.3)
    >>> sel = lt.select_lags(y, 10, model=lt.MLP())
    >>> sel.lags, round(sel.generalisation_error**0.5, 1)
    ((3, 7), 0.3)
    """

    hidden: int = 10
    decay: float | None = None
    starts: int = 10

    estimators: ClassVar[tuple[str, ...]] = ("fpe", "fper", "nic")

    def __post_init__(self) -> None:
        check_integer(self.hidden, "hidden")
        check_integer(self.starts, "starts")
        if self.decay is not None:
            check_range(self.decay, "decay", 0, np.inf, closed=True)

    def fit(
        self,
        dataset: LaggedDataset,
        columns: Columns,
        rows: Rows,
        warm_start: FittedModel | None = None,
        random_state: int = 0,
    ) -> MLPFit:
        """Train from `warm_start` if it is a network that shares a column, or else from scratch."""
        weight_count = self.hidden * (len(columns) + 2) + 1
        if weight_count > MAX_WEIGHT_COUNT:
            raise ValueError(
                f"{len(columns)} lags and {self.hidden:,} hidden units make {weight_count:,} "
                f"weights, and the limit is {MAX_WEIGHT_COUNT:,}. Use fewer lags or fewer units."
            )
        data = build_training_matrix(dataset, columns, rows.times)
        if isinstance(warm_start, MLPFit) and set(columns) & set(warm_start.columns):
            network = self._resume_training(data, columns, warm_start, random_state)
        else:
            start = self._train_from_random_starts(data, self.starts, random_state)
            network = self._optimise_weight_decay(data, start)
        return MLPFit(dataset, columns, rows, network)

    def train_network(
        self,
        data: Array,
        start: Network,
        max_step_count: int = MAX_STEP_COUNT,
        *,
        tune_decay: bool = True,
    ) -> Network:
        """Train on a training matrix. `tune_decay` applies the evidence rule if `decay` is None."""
        from ._mlp_loops import train_weights

        decay = start.decay if self.decay is None else float(self.decay)
        tune_decay = tune_decay and self.decay is None
        weights, decay, cost, occam_term = train_weights(
            start.weights, start.free_indices, data, decay, tune_decay, max_step_count
        )
        if self.decay is None:
            cost += occam_term
        # The last bit of a logarithm can differ between processors, so the cost is rounded.
        return Network(weights, start.free_indices, decay, round(cost, 4))

    def _resume_training(
        self, data: Array, columns: Columns, warm_start: MLPFit, random_state: int
    ) -> Network:
        """Train from `warm_start`, and from a few random starts too if the columns differ."""
        is_exact = warm_start.training_error < MIN_TRAINING_ERROR
        if is_exact and set(warm_start.columns) <= set(columns):
            return warm_start.transfer_network(columns)
        if columns == warm_start.columns:
            return self.train_network(data, warm_start.network, tune_decay=False)

        network = self._optimise_weight_decay(data, warm_start.transfer_network(columns))
        start_count = min(self.starts, RESTART_COUNT)
        restart = self._train_from_random_starts(data, start_count, random_state)
        restart = self.train_network(data, restart, RESTART_STEP_COUNT)
        if restart.cost < network.cost - RESTART_MIN_IMPROVEMENT:
            return self._optimise_weight_decay(data, restart)
        return network

    def _optimise_weight_decay(self, data: Array, start: Network) -> Network:
        """Train, and then double the decay for as long as the evidence rises.

        The evidence rule takes the curvature as fixed. With many inputs it is not, and the rule
        alone converges to networks whose spare units fit the noise.
        """
        best = self.train_network(data, start)
        while self.decay is None:
            trial = self.train_network(data, best._replace(decay=2 * best.decay), tune_decay=False)
            if not trial.cost < best.cost - DECAY_MIN_IMPROVEMENT:
                break
            best = trial
        return best

    def _train_from_random_starts(
        self, data: Array, start_count: int, random_state: int
    ) -> Network:
        """Return the best of `start_count` networks, which are trained on a subsample."""
        sample_indices = subsample_evenly(np.arange(data.shape[1]), MAX_START_ROW_COUNT)
        sample = data.take(sample_indices, axis=1)
        generator = np.random.default_rng(random_state)
        starts = [initialise_weights(sample, self.hidden, generator) for _ in range(start_count)]
        screened = [self.train_network(sample, start, SCREENING_STEP_COUNT) for start in starts]
        screened.sort(key=attrgetter("cost"))
        best_third = screened[: (start_count + 2) // 3]
        trained = [self.train_network(sample, network) for network in best_third]
        return min(trained, key=attrgetter("cost"))


def initialise_weights(data: Array, unit_count: int, generator: np.random.Generator) -> Network:
    """Return random units. Each reads one input, two or all, and is non-linear within the data."""
    inputs = data[:-2]
    input_count, example_count = inputs.shape
    input_ranks = generator.random((unit_count, input_count)).argsort()
    connection_counts = generator.choice([1, 1, 2, input_count], (unit_count, 1))
    is_connected = input_ranks < connection_counts
    input_weights = np.where(is_connected, generator.normal(size=is_connected.shape), 0.0)

    norms = np.sqrt(np.square(input_weights).sum(axis=1, keepdims=True))
    input_weights *= generator.uniform(0.5, 2, (unit_count, 1)) / norms

    # Each unit's inflection lies halfway between the mean and a random example.
    random_examples = inputs[:, generator.integers(example_count, size=unit_count)].T
    biases = -0.5 * (input_weights * random_examples).sum(axis=1)

    output_weights = generator.normal(0, 0.1, unit_count + 1)
    weights = round_to_grid(np.append(np.column_stack([input_weights, biases]), output_weights))
    return Network(weights, np.arange(len(weights)), INITIAL_DECAY)
