//! A random flat of six rooms, and its true figures, worked out in plan by brute force.

use cgmath::{InnerSpace, Vector2};

type Point = Vector2<f64>;
/// The lowest x and z, and then the highest.
pub type Rectangle = [f64; 4];

pub struct Flat {
    pub rooms: Vec<Rectangle>,
    /// Walls and columns.
    solids: Vec<Rectangle>,
    /// The two rooms of each doorway, its width and its place. The last leads outside from room 0.
    doorways: Vec<([usize; 2], f64, Rectangle)>,
    pub start: Point,
}

fn away(at: Point, [x0, z0, x1, z1]: Rectangle) -> f64 {
    (at - Point::new(at.x.clamp(x0, x1), at.y.clamp(z0, z1))).magnitude()
}

fn corners([x0, z0, x1, z1]: Rectangle) -> [Point; 4] {
    [[x1, z1], [x0, z1], [x0, z0], [x1, z0]].map(Point::from)
}

impl Flat {
    pub fn new(random: &mut fastrand::Rng) -> Self {
        let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
        let wall = between(0.05, 0.3);
        let [xs, zs] = [3, 2].map(|count| {
            let sides: Vec<f64> = (0..count).map(|_| between(2.0, 5.0)).collect();
            let start = |at: usize| sides[..at].iter().map(|side| side + wall).sum::<f64>();
            Vec::from_iter((0..count).map(|at| [start(at), start(at) + sides[at]]))
        });
        let rooms: Vec<Rectangle> =
            (0..6).map(|at| [xs[at % 3][0], zs[at / 3][0], xs[at % 3][1], zs[at / 3][1]]).collect();
        let [east, south] = [xs[2][1], zs[1][1]];
        let mut solids = vec![
            [-wall, -wall, 0.0, south + wall],
            [east, -wall, east + wall, south + wall],
            [0.0, south, east, south + wall],
            [xs[0][1], -wall, east, 0.0],
            [xs[0][1], zs[0][1], xs[1][0], zs[1][0]],
            [xs[1][1], zs[0][1], xs[2][0], zs[1][0]],
        ];
        let closed = if between(0.0, 1.0) < 0.5 { [1, 4] } else { [4, 5] };
        let mut doorways = Vec::new();
        for pair in [[0, 1], [1, 2], [3, 4], [4, 5], [0, 3], [1, 4], [2, 5], [0, 0]] {
            let [x0, z0, x1, z1] = rooms[pair[0]];
            let (whole, along) = match pair[1] - pair[0] {
                0 => ([x0, -wall, x1, 0.0], 0),
                1 => ([x1, z0, x1 + wall, z1], 1),
                _ => ([x0, z1, x1, z1 + wall], 0),
            };
            let width = between(0.74, 1.4);
            let low = between(whole[along] + 0.1, whole[along + 2] - 0.1 - width);
            let part = |from: f64, to: f64| {
                let mut part = whole;
                (part[along], part[along + 2]) = (from, to);
                part
            };
            if pair == closed {
                solids.push(whole);
            } else {
                solids.extend([part(whole[along], low), part(low + width, whole[along + 2])]);
                doorways.push((pair, width, part(low, low + width)));
            }
        }
        for &[x0, z0, x1, z1] in
            rooms[1..].iter().filter(|it| (it[2] - it[0]).min(it[3] - it[1]) > 3.4)
        {
            let [x, z] = [between(x0 + 1.5, x1 - 1.8), between(z0 + 1.5, z1 - 1.8)];
            solids.push([x, z, x + 0.3, z + 0.3]);
        }
        let start = Point::new(between(0.5, xs[0][1] - 0.5), between(0.5, zs[0][1] - 0.5));
        Self { rooms, solids, doorways, start }
    }

    pub fn text(&self, degrees: f64) -> String {
        let (Point { x, y: z }, (sin, cos)) = (self.start, degrees.to_radians().sin_cos());
        let block =
            |[x0, z0, x1, z1]: Rectangle, low, high| format!("{x0} {low} {z0} {x1} {high} {z1}");
        let roof = [self.solids[0][0], self.solids[0][1], self.solids[1][2], self.solids[1][3]];
        let solids = self.solids.iter().map(|&it| format!("BOX {}\n", block(it, 0.0, 2.5)));
        let zones = self
            .rooms
            .iter()
            .zip(0..)
            .map(|(&it, at)| format!("ZONE r{at} {}\n", block(it, 0.0, 2.5)));
        format!(
            "EYE 1.6\nSTART {} 0 {}\nGROUP TURN {degrees}\nBOX -1 -1 -3 17 0 12\nBOX {}\n{}END\n",
            x * cos + z * sin,
            z * cos - x * sin,
            block(roof, 2.5, 2.7),
            solids.chain(zones).collect::<String>()
        )
    }

    fn clearance(&self, at: Point) -> f64 {
        self.solids.iter().map(|&solid| away(at, solid)).fold(f64::MAX, f64::min)
    }

    /// The widest way through the doorways from room 0 to each other room.
    pub fn narrowest(&self) -> [f64; 6] {
        let mut widest = [f64::MAX, 0.0, 0.0, 0.0, 0.0, 0.0];
        for &([a, b], width, _) in self.doorways.iter().cycle().take(50) {
            for [from, to] in [[a, b], [b, a]] {
                widest[to] = widest[to].max(widest[from].min(width));
            }
        }
        widest
    }

    /// Tries every centre on a grid of 1 cm, so it may be 1.4 cm short.
    pub fn turning_circle(&self, room: usize) -> f64 {
        let [x0, z0, x1, z1] = self.rooms[room];
        let steps = |low: f64, high: f64| {
            (70..((high - low) * 100.0) as u32 - 70).map(move |at| low + f64::from(at) / 100.0)
        };
        let centres = steps(x0, x1).flat_map(|x| steps(z0, z1).map(move |z| Point::new(x, z)));
        2.0 * centres.map(|centre| self.clearance(centre)).fold(0.0, f64::max)
    }

    /// Advances along the line by the clearance at each point, which cannot pass over anything.
    fn sees(&self, from: Point, to: Point, radius: f64) -> bool {
        let (length, mut gone) = ((to - from).magnitude(), 0.0);
        while gone < length {
            let room = self.clearance(from + (to - from) * gone / length) - radius;
            if room < -0.002 {
                return false;
            }
            gone += room.max(0.04);
        }
        true
    }

    /// Gives the shortest walk from any of the sources to a point, by a visibility graph with rounded corners.
    fn walks(&self, sources: Vec<Point>, radius: f64) -> impl Fn(Point) -> f64 {
        let rim =
            self.solids.iter().flat_map(|&solid| corners(solid).into_iter().zip(0..)).flat_map(
                |(corner, quarter)| {
                    let way = move |step: u32| f64::from(quarter * 90 + step * 15).to_radians();
                    (0..=6).map(move |step| {
                        corner + Point::new(way(step).cos(), way(step).sin()) * radius * 1.005
                    })
                },
            );
        let rim = rim.filter(|&at| self.clearance(at) > radius).map(|at| (at, f64::MAX));
        let mut open: Vec<_> = sources.into_iter().map(|at| (at, 0.0)).chain(rim).collect();
        let mut done = Vec::new();
        while let Some(nearest) = (0..open.len()).min_by_key(|&at| open[at].1.to_bits()) {
            let (from, cost) = open.swap_remove(nearest);
            for (to, known) in &mut open {
                let longer = cost + (*to - from).magnitude();
                if longer < *known && self.sees(from, *to, radius) {
                    *known = longer;
                }
            }
            done.push((from, cost));
        }
        move |to| {
            let mut ways: Vec<_> =
                done.iter().map(|&(from, cost)| (from, cost + (to - from).magnitude())).collect();
            ways.sort_by_key(|way| way.1.to_bits());
            ways.into_iter().find(|way| self.sees(way.0, to, radius)).unwrap().1
        }
    }

    /// The points along a rectangle's sides at which the body fits.
    fn along(
        &self,
        rectangle: Rectangle,
        spacing: f64,
        radius: f64,
    ) -> impl Iterator<Item = Point> {
        let points = (0..4).flat_map(move |side| {
            let [from, to] = [side, (side + 1) % 4].map(|at| corners(rectangle)[at]);
            let count = ((to - from).magnitude() / spacing).ceil();
            (0..count as u32).map(move |at| from + (to - from) * f64::from(at) / count)
        });
        points.filter(move |&at| self.clearance(at) > radius - 1e-6)
    }

    /// For each room, the walk from the start to its edge, and the longest walk from it to the outer face of the wall.
    pub fn distances(&self, radius: f64) -> Vec<[f64; 2]> {
        let [x0, z, x1, _] = self.doorways[self.doorways.len() - 1].2;
        let from_start = self.walks(vec![self.start], radius);
        let from_outside = self.walks(self.along([x0, z, x1, z], 0.02, radius).collect(), radius);
        let both = |&room: &Rectangle| {
            let inset = [room[0] + radius, room[1] + radius, room[2] - radius, room[3] - radius];
            let to_edge = self.along(room, 0.01, radius).map(&from_start).fold(f64::MAX, f64::min);
            let rim = self.along(inset, 0.1, radius).chain(self.along(room, 0.05, radius));
            [to_edge, rim.map(&from_outside).fold(0.0, f64::max)]
        };
        self.rooms.iter().map(both).collect()
    }
}
