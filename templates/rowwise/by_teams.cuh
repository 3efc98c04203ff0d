#pragma once

#include "dependent.cuh"
#include "exchange.cuh"
#include "in_shared.cuh"

// The kernel of an op that reduces. A team of threads takes a stretch of columns: a row, or the
// op's largest group. It goes over the stretch once for each reduction, and once to write. Each
// time a thread has the same elements, so an output may be an input.

template <class Op, class Tuned>
struct Team {
  using Config = Tuned;
  using Real = typename Op::Real;
  static constexpr unsigned size = Config::threads * Config::cluster;
  static constexpr size_t per_pass = size_t{size} * Config::unroll * Config::lanes;
  static constexpr size_t known_length = Op::group != 0 ? Op::group : Config::cols;
  static constexpr size_t known_passes = (known_length + per_pass - 1) / per_pass;

  size_t row, start, length;
  unsigned member;
  Exchange<Config, Real> exchange;
  char* unused_shared;

  __device__ __forceinline__ Tile<Config> tile(unsigned pass) const {
    constexpr bool is_even = known_length != 0 && known_length % per_pass == 0;
    Tile<Config> made;
    made.pass = pass;
#pragma unroll
    for (int k = 0; k < Config::unroll; ++k) {
      const size_t offset = pass * per_pass + (size_t{size} * k + member) * Config::lanes;
      made.row[k] = row;
      made.col[k] = start + offset;
      made.is_inside[k] = is_even || offset < length;
    }
    return made;
  }

  template <class Work>
  __device__ __forceinline__ void for_each_tile(Work work) const {
    if constexpr (known_passes == 1) {
      work(tile(0));
    } else {
#pragma unroll 1
      for (unsigned pass = 0; pass * per_pass < length; ++pass) work(tile(pass));
    }
  }
};

// Gives a function from a tile to the array's values there. `IsReused`: in more than one pass.
template <bool IsReused, class Team, class Array>
__device__ __forceinline__ auto reader(Team& team, const Array& array) {
  using Config = typename Team::Config;
  using Real = typename Team::Real;
  [[maybe_unused]] constexpr bool is_held =
      Config::keep == Keep::registers && (Array::has_rows || Config::preload);
  [[maybe_unused]] constexpr bool is_staged =
      Config::keep == Keep::shared && Array::is_full && IsReused;
  if constexpr (is_held) {
    return
        [held = fetch(array, team.tile(0))](const auto&) { return held.template values<Real>(); };
  } else if constexpr (is_staged) {
    return in_shared(team, array);
  } else {
    return on_demand<Real>(array);
  }
}

// The same for values that more than one pass needs. They are computed once if they can be held.
template <class Team, class Compute>
__device__ __forceinline__ auto reused(Team& team, Compute compute) {
  if constexpr (Team::Config::keep == Keep::registers) {
    return [held = compute(team.tile(0))](const auto&) { return held; };
  } else {
    return compute;
  }
}

// Over the team's stretch. `term` gives a tile's values.
template <class How, class Team, class Term>
__device__ __forceinline__ auto reduce(Team& team, Term term) {
  using Config = typename Team::Config;
  using Real = typename Team::Real;
  const auto of_tile = [&](const Tile<Config>& tile) {
    auto vectors = fold_groups<How, Config::lanes>(tile, term(tile));
#pragma unroll
    for (int k = 0; k < Config::unroll; ++k)
      vectors.of[k] = tile.is_inside[k] ? vectors.of[k] : How::none();
    return fold<How, Config::unroll>(vectors.of);
  };
  if constexpr (Team::known_passes == 1) {
    return team.exchange.template all_reduce<How>(of_tile(team.tile(0)));
  } else {
    using Running = typename How::template Running<Real>;
    Running own = How::none();
    team.for_each_tile([&](const auto& tile) { own = How::combine(own, Running(of_tile(tile))); });
    return team.exchange.template all_reduce<How>(Real(own));
  }
}

template <class Op, class Config>
__device__ __forceinline__ void by_teams(const typename Op::Arguments& v) {
  extern __shared__ __align__(16) char scratchpad[];
  using Real = typename Op::Real;
  constexpr unsigned per_block = Config::block / Config::threads;
  const size_t cols = Config::cols != 0 ? Config::cols : v.cols;
  const size_t length = Op::group != 0 ? Op::group : cols,
               per_row = Op::group != 0 ? cols / length : 1;
  const size_t stretch = size_t{blockIdx.x / Config::cluster} * per_block +
                         (per_block > 1 ? threadIdx.x / Config::threads : 0);
  const unsigned member =
      blockIdx.x % Config::cluster * Config::threads + threadIdx.x % Config::threads;
  Team<Op, Config> team{stretch / per_row,
                        stretch % per_row * length,
                        length,
                        member,
                        {scratchpad},
                        scratchpad + Exchange<Config, Real>::bytes};
  if constexpr (Config::cluster > 1) team.exchange.announce();
  // Teams that share a block are a warp at most, and so meet at no barrier.
  if (per_block == 1 || team.row < v.rows) Op::run(v, team);
  if constexpr (Config::cluster > 1) team.exchange.leave();
}
