// A factorization in a folder of .npy files with a JSON manifest, from which a job can go on later on any ranks. All of
// these are collective, and only rank 0's path counts.
#pragma once

#include <filesystem>

#include <tegula/cholesky.hpp>
#include <tegula/eigh.hpp>
#include <tegula/ldl.hpp>
#include <tegula/lu.hpp>
#include <tegula/pivoted_cholesky.hpp>
#include <tegula/qr.hpp>
#include <tegula/svd.hpp>
#include <tegula/updatable_qr.hpp>

namespace tegula {

namespace detail {
template <class F>
inline constexpr bool is_factorization = false;

template <template <Scalar> class F, Scalar T>
inline constexpr bool is_factorization<F<T>> =
    std::same_as<F<T>, Cholesky<T>> || std::same_as<F<T>, PivotedCholesky<T>> || std::same_as<F<T>, Ldl<T>> ||
    std::same_as<F<T>, Lu<T>> || std::same_as<F<T>, Qr<T>> || std::same_as<F<T>, UpdatableQr<T>> ||
    std::same_as<F<T>, Eigh<T>> || std::same_as<F<T>, Svd<T>>;
}  // namespace detail

/// A `Cholesky`, `PivotedCholesky`, `Ldl`, `Lu`, `Qr`, `UpdatableQr`, `Eigh` or `Svd`.
template <class F>
concept Savable = detail::is_factorization<F>;

/// Makes the folder, or replaces what was saved there, whole or not at all. A Cholesky factor is copied on the way. A
/// TSQR or Givens QR is converted, as by `Qr::packed`.
template <Savable F>
TEGULA_API void save(const F& f, const std::filesystem::path& folder);

/// Throws `FileError` if what is saved is damaged, of a later version, or not an F.
template <Savable F>
TEGULA_API F load(const Context& context, const std::filesystem::path& folder, const Distribution& distribution = {});

}  // namespace tegula
