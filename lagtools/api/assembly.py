"""Assemble the parts of a search: the preprocessed data, the context and the selector."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Literal

from ..core.checks import check_integer
from ..core.cross_validation import ValidationEstimator
from ..core.dataset import Columns, Term
from ..core.estimators import AnalyticEstimator, ModelSpecificEstimator
from ..core.evaluation import ErrorEstimator, SearchContext
from ..core.forward import ERD, ForwardSelector
from ..core.linear import Linear
from ..core.model import Model
from ..core.selector import Selector
from ..models.kernel import Kernel
from ..models.polynomial import Polynomial
from ..models.streaming import STREAM_CHUNK_SIZE, StreamingERD
from ..preprocessing.background import Background
from ..preprocessing.eligibility import flag_eligible_candidates
from ..preprocessing.preprocessor import PreprocessedData, Preprocessor
from ..preprocessing.term_selection import choose_background
from ..preprocessing.trained import AdjustedEstimator, TrainedModel
from ..selection import ranking
from ..selection.criteria import CorrectedPairedTest, ScoreTest
from ..selection.likelihood_ratio import PenalisedLikelihoodRatio
from ..selection.progress import track_progress
from ..selection.settings import Stepwise
from ..selection.stepwise import StepwiseSelector
from ..timeseries import CycleLengths, Segment, TimeSeriesData, build_segments
from .arguments import Method, choose_default_estimator
from .validation import ValidationSet

#: The paired test has little power and refits for each candidate. So it gets a second candidate,
#: and a second start that is short.
#: Sensitivity: halving or doubling either moved exact recovery by at most 3 points.
PAIRED_SHORTLIST_SIZE = 2
PAIRED_MAX_START_SIZE = 3


@dataclass(frozen=True)
class SearchProblem:
    """A search's `context`, with the data behind it, as in `TrainedModel`."""

    context: SearchContext
    training: PreprocessedData
    scored_data: PreprocessedData

    def refit_on_all_rows(self, columns: Columns) -> TrainedModel:
        """Train `columns` on all the rows that they allow, from no earlier fit."""
        evaluation = self.context.evaluate(columns)
        if not math.isfinite(evaluation.error):
            raise ValueError(
                f"{evaluation.rows.count} examples are too few to estimate the error by "
                f"{self.context.estimator} at horizon {self.context.dataset.horizon}. Use fewer "
                "lags or folds, or more data."
            )
        return TrainedModel(evaluation, self.training, self.scored_data)


def preprocess(
    segments: list[Segment],
    terms: Sequence[Term],
    horizon: int,
    background: Background | Literal["auto"],
    cycle_lengths: CycleLengths,
) -> PreprocessedData:
    """Return the training data without a `background` that is given, or is chosen here."""
    data = TimeSeriesData.from_training_segments(segments, terms[-1].lag if terms else 0)
    if not isinstance(background, Background):
        background = choose_background(data, terms, cycle_lengths)
    return Preprocessor.fit_transform(data, background, terms, horizon)


def build_problem(
    training: PreprocessedData,
    model: Model,
    estimator: ErrorEstimator | ValidationSet,
    random_state: Any,
) -> SearchProblem:
    """Bind the model and the estimator to the `training` data and its preprocessing."""
    random_state = check_integer(random_state, "random_state", minimum=0)
    model.check_dataset(training.dataset)
    preprocessor = training.preprocessor
    scored_data = training
    if isinstance(estimator, ValidationSet):
        segments = build_segments(estimator.y, estimator.exog, training.data.segments[0])
        scored_data = preprocessor.transform(segments, training.dataset.terms)
        estimator = ValidationEstimator(scored_data.dataset)
    elif isinstance(estimator, AnalyticEstimator) and preprocessor.parameter_fraction > 0:
        # Only if deterministic terms were fitted, which the papers' methods do not do by default.
        estimator = AdjustedEstimator(estimator, preprocessor.parameter_fraction)
    context = SearchContext(training.dataset, model, estimator, random_state, track_progress)
    return SearchProblem(context, training, scored_data)


def build_elimination_problem(trained: TrainedModel) -> SearchProblem:
    """Return the problem whose candidates are the lags of a `trained` model."""
    training = trained.training.with_terms(trained.terms)
    context = replace(trained.evaluation.context, dataset=training.dataset)
    if not isinstance(context.estimator, ValidationEstimator):
        return SearchProblem(context, training, training)
    scored_data = trained.scored_data.with_terms(trained.terms)
    context = replace(context, estimator=ValidationEstimator(scored_data.dataset))
    return SearchProblem(context, training, scored_data)


def build_selector(method: Method, problem: SearchProblem) -> Selector:
    """Return the selector that runs `method`. The papers' methods are selectors already."""
    if isinstance(method, Stepwise):
        return build_stepwise_selector(method.level, problem)
    return enable_streaming(method, problem) if isinstance(method, ForwardSelector) else method


def enable_streaming(method: ForwardSelector, problem: SearchProblem) -> ForwardSelector:
    """Return `method`, or for ERD on over 8,192 values a faster one with the same decisions."""
    if type(method) is ERD and problem.training.dataset.observed_rows.count > STREAM_CHUNK_SIZE:
        return StreamingERD(**asdict(method))
    return method


def build_stepwise_selector(level: float, problem: SearchProblem) -> StepwiseSelector:
    """Return a stepwise search with the most powerful criterion that its parts allow."""
    context = problem.context
    training = problem.training
    build = partial(
        StepwiseSelector,
        estimate_gains=choose_gain_estimator(context.model),
        candidate_mask=flag_eligible_candidates(training),
    )
    if not uses_default_estimator(context):
        return build(
            partial(CorrectedPairedTest, level=level),
            shortlist_size=PAIRED_SHORTLIST_SIZE,
            max_start_size=PAIRED_MAX_START_SIZE,
        )
    if not isinstance(context.model, Linear):
        return build(partial(ScoreTest, level=level), max_start_size=0)
    create_criterion = partial(
        PenalisedLikelihoodRatio,
        level=level,
        parameter_fraction=training.preprocessor.parameter_fraction,
        extra_level_count=len(training.data.segments) - 1 if training.background.levels else 0,
        raw_target=training.data.values[0],
    )
    return build(create_criterion)


def uses_default_estimator(context: SearchContext) -> bool:
    """Return whether the estimator is the model's own default."""
    estimator = context.estimator
    if not isinstance(estimator, ModelSpecificEstimator):
        return False
    default = choose_default_estimator(context.model, context.dataset.horizon)
    return isinstance(default, ModelSpecificEstimator) and estimator.name == default.name


def choose_gain_estimator(model: Model) -> ranking.GainEstimator:
    """Return the quickest ranking of candidates that suits `model`."""
    if isinstance(model, Linear):
        return ranking.compute_linear_gains
    if isinstance(model, Polynomial):
        return partial(ranking.compute_residual_gains, include_high_order=model.degree > 2)
    if isinstance(model, Kernel):
        return ranking.compute_loo_gains
    return ranking.compute_residual_gains if model.estimators else ranking.compute_refit_gains
