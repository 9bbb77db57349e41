//! Ways round walls, from the level's markers and raycasts alone.

use playset_sdk::prelude::*;
use playset_services::{Ray, Scene, vector};

/// Half the width of a way that a pawn can walk. It is a little under a pawn's radius, so that a pawn
/// which touches a wall does not trace from inside it.
const CLEARANCE: f32 = 0.45;
/// The survey's cost grows with the cube of this.
const MOST_NODES: usize = 256;

/// The level as a graph.
pub struct Map {
    scene: Service<dyn Scene>,
    nodes: Vec<Vec3>,
    /// The length of the shortest walk between each two nodes, row by row.
    walks: Vec<f32>,
    /// For each node, while one is being chosen.
    costs: Vec<f32>,
}

impl Map {
    /// An empty map, until it is surveyed.
    pub fn new(scene: Service<dyn Scene>) -> Self {
        Self { scene, nodes: Vec::new(), walks: Vec::new(), costs: Vec::new() }
    }

    /// Joins the markers that have a free way between them, and works out all shortest walks.
    pub fn survey(&mut self, cx: &mut Context) -> Result<()> {
        for kind in ["objective", "spawn", "waypoint"] {
            self.nodes.extend(self.scene.markers(cx, kind)?);
        }
        self.nodes.truncate(MOST_NODES);
        let count = self.nodes.len();
        let mut walks = vec![f32::INFINITY; count * count];
        for (a, &from) in self.nodes.iter().enumerate() {
            for (b, &to) in self.nodes.iter().enumerate().skip(a) {
                if self.can_walk(cx, from, to)? {
                    walks[a * count + b] = vector::distance(from, to);
                    walks[b * count + a] = walks[a * count + b];
                }
            }
        }
        for via in 0..count {
            let onward = walks[via * count..][..count].to_vec();
            for row in walks.chunks_exact_mut(count) {
                let there = row[via];
                for (walk, rest) in row.iter_mut().zip(&onward) {
                    if there + rest < *walk {
                        *walk = there + rest;
                    }
                }
            }
        }
        self.walks = walks;
        Ok(())
    }

    /// Whether no wall stands between two points.
    pub fn can_see(&self, cx: &mut Context, from: Vec3, to: Vec3) -> Result<bool> {
        let Some(direction) = vector::normalize(vector::sub(to, from)) else { return Ok(true) };
        let ray = Ray {
            origin: from,
            direction,
            range: vector::distance(from, to),
            ignore: None,
            hits_actors: false,
        };
        Ok(self.scene.raycast(cx, ray)?.is_none())
    }

    /// Whether a pawn fits along the line between two points.
    pub fn can_walk(&self, cx: &mut Context, from: Vec3, to: Vec3) -> Result<bool> {
        let Some([x, y, _]) = vector::normalize(vector::sub(to, from)) else { return Ok(true) };
        for side in [0.0, CLEARANCE, -CLEARANCE] {
            let offset = [-y * side, x * side, 0.0];
            if !self.can_see(cx, vector::add(from, offset), vector::add(to, offset))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Some marker, by a number from 0 to 1.
    pub fn any_place(&self, fraction: f32) -> Option<Vec3> {
        self.nodes.get((fraction * self.nodes.len() as f32) as usize).copied()
    }

    /// The point to walk straight at, to get to `goal`.
    pub fn next_stop(&mut self, cx: &mut Context, from: Vec3, goal: Vec3) -> Result<Vec3> {
        if self.can_walk(cx, from, goal)? {
            return Ok(goal);
        }
        let Some(last) = self.cheapest_reachable(cx, goal, None)? else { return Ok(goal) };
        Ok(self.cheapest_reachable(cx, from, Some(last))?.map_or(goal, |node| self.nodes[node]))
    }

    /// Of the nodes with a free way from a point: the nearest, or the best on the way to the node `to`.
    fn cheapest_reachable(
        &mut self,
        cx: &mut Context,
        from: Vec3,
        to: Option<usize>,
    ) -> Result<Option<usize>> {
        let count = self.nodes.len();
        // The first leg counts a little less, so that a bot on a node prefers the next one to staying.
        let first_legs = self.nodes.iter().map(|&at| vector::distance(from, at) * 0.98);
        self.costs.clear();
        match to {
            // A walk is as long one way as the other.
            Some(to) => {
                self.costs.extend(first_legs.zip(&self.walks[to * count..]).map(|(leg, rest)| leg + rest))
            }
            None => self.costs.extend(first_legs),
        }
        // One of the first few is nearly always free, so sorting them all would be wasted.
        while let Some(node) = take_least(&mut self.costs) {
            if self.can_walk(cx, from, self.nodes[node])? {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }
}

/// The place of the least finite cost, which is then made infinite.
fn take_least(costs: &mut [f32]) -> Option<usize> {
    let mut least = f32::INFINITY;
    let mut found = None;
    for (place, &cost) in costs.iter().enumerate() {
        if cost < least {
            (least, found) = (cost, Some(place));
        }
    }
    costs[found?] = f32::INFINITY;
    found
}
