use playset_abi::capability::{Causes, Reason};
use playset_abi::{Outcome, ROption};
use playset_core::Cause;

use super::Call;

impl Causes for Call<'_> {
    #[inline]
    fn cause(&mut self, out: &mut Reason) -> Outcome<()> {
        *out = (*self.world.abilities.cause()).into();
        Ok(())
    }

    fn because(&mut self, cause: ROption<Reason>, within: bool) -> Outcome<ROption<Reason>> {
        let abilities = &mut self.world.abilities;
        let outer = if within { abilities.supplied_cause(None) } else { Cause::NONE };
        let cause = cause.into_option().map(|cause| Cause::from(cause).within(&outer));
        Ok(abilities.because(cause).map(Reason::from).into())
    }
}
