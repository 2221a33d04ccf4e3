// The seam between the motion search and its two devices. Every kernel only enqueues.
#pragma once

#include "core/context.h"
#include "motion/exact.h"
#include "motion/judge.h"
#include "motion/pixel_rules.h"
#include "motion/refine.h"
#include "motion/texture.h"

namespace tiepoint::block_motion {

using ApplyRule = void(const Context& context, const PixelRule& rule, const Block& area);
using MeasureTexture = void(const Context& context, const Samples& picture, const TextureMap& map);
using SearchExactly = void(const Context& context, const ExactSearch& search);
using WriteTable = void(const Context& context, const TableRows& rows);
using Refine = void(const Context& context, const RefinePass& pass);
using Judge = void(const Context& context, const Judgement& job);

ApplyRule apply_rule_cpu, apply_rule_cuda;
MeasureTexture measure_texture_cpu, measure_texture_cuda;
SearchExactly search_exactly_cpu, search_exactly_cuda;
WriteTable write_table_cpu, write_table_cuda;
Refine refine_cpu, refine_cuda;
Judge judge_cpu, judge_cuda;

struct Kernels {
  ApplyRule* apply_rule;
  MeasureTexture* measure_texture;
  SearchExactly* search_exactly;
  WriteTable* write_table;
  Refine* refine;
  Judge* judge;
};

inline Kernels kernels_for(const Context& context) {
  return {TIEPOINT_KERNELS(context, apply_rule_cpu, apply_rule_cuda),
          TIEPOINT_KERNELS(context, measure_texture_cpu, measure_texture_cuda),
          TIEPOINT_KERNELS(context, search_exactly_cpu, search_exactly_cuda),
          TIEPOINT_KERNELS(context, write_table_cpu, write_table_cuda),
          TIEPOINT_KERNELS(context, refine_cpu, refine_cuda),
          TIEPOINT_KERNELS(context, judge_cpu, judge_cuda)};
}

}  // namespace tiepoint::block_motion
