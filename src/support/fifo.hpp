// A queue of objects that carry their own link, so that joining it cannot fail.
#pragma once

namespace sheaf::detail {

template <class T, T* T::* Next>
class Fifo {
 public:
  bool empty() const { return head_ == nullptr; }
  T& front() const { return *head_; }

  void push(T& item) {
    item.*Next = nullptr;
    T*& link = head_ != nullptr ? tail_->*Next : head_;
    link = &item;
    tail_ = &item;
  }

  void push_front(T& item) {
    if (head_ == nullptr) tail_ = &item;
    item.*Next = head_;
    head_ = &item;
  }

  T& pop() {
    T& item = *head_;
    head_ = item.*Next;
    return item;
  }

  // Takes time in proportion to the item's distance from the front.
  void remove(T& item) {
    T* previous = nullptr;
    for (T* other = head_; other != &item; other = other->*Next) previous = other;
    T*& link = previous != nullptr ? previous->*Next : head_;
    link = item.*Next;
    if (tail_ == &item) tail_ = previous;
  }

  template <class Predicate>
  T* find(Predicate matches) const {
    T* item = head_;
    while (item != nullptr && !matches(*item)) item = item->*Next;
    return item;
  }

  template <class Visitor>
  void for_each(Visitor visit) const {
    for (T* item = head_; item != nullptr; item = item->*Next) visit(*item);
  }

 private:
  T* head_ = nullptr;
  T* tail_ = nullptr;  // Meaningful only while `head_` is not null.
};

}  // namespace sheaf::detail
